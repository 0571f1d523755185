"""The analyses of a time to event, at the plan's horizon."""
