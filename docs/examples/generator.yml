# For openapi-python-client, which sends and receives files only under the one media type that it knows.
content_type_overrides:
  text/csv: application/octet-stream
  text/tab-separated-values: application/octet-stream
  application/x-ndjson: application/octet-stream
  application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: application/octet-stream
