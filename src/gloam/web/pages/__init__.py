"""One module for each screen of the table. Each lists its `ROUTES`, which `app` gathers."""
