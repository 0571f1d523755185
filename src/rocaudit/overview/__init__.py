"""One short document over many report folders."""
