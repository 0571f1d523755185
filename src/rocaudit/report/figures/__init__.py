"""The figures of each section, in a module of its name. Templates ask for them with `draw("section.function")`."""
