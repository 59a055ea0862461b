"""The source of the chart's alert rules and dashboard. `make generate` writes them out."""
