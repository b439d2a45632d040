"""Events with any roles. Python reads them, and DuckDB counts and draws them as it does others."""
