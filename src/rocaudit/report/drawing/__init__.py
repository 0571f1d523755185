"""Charts in the report's style. Importing a module here imports matplotlib, so figure modules load late."""
