"""Files for others: exported tables, the report, and a model that can be shared."""
