"""Error analysis, comparisons and corpus statistics, as sheets that any front end can show."""
