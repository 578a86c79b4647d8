"""Where rows come from. Every source runs any pass over its blocks."""
