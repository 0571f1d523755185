"""From a plan and a table to facts. Nothing here knows how they will be shown."""
