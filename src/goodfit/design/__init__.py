"""A formula and data become a Design: levels, coding and transforms."""
