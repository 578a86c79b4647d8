"""One presenter for each record. `presenting.render` says how they are found."""
