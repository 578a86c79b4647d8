"""How a family from the menu is fitted: exactly, by a search, or on ln y."""
