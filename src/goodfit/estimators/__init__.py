"""How models are estimated: from a specification and a source to a Solution."""
