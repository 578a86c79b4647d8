"""One renderer for each style. All escaping of the user's text is done here."""
