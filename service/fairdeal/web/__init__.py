"""All browser code. A server gives each file here at the same path under /static/."""
