"""The text of a model: tokens, expressions, terms and derivatives."""
