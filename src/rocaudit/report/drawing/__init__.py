"""Charts in the report's style.

Here and in `figures`, matplotlib is imported only after `canvas.new_figure`, so that a draft with blank figures can be
laid out before it has loaded.
"""
