# The generator leaves out, with a warning, any media type that it does not know.
content_type_overrides:
  application/openmetrics-text: text/plain
  image/svg+xml: application/octet-stream
  text/csv: application/octet-stream
