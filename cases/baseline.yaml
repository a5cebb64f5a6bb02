- id: counts
  rule: baseline.unchanged
  endpoint: none
  procedure: baseline

- id: complete
  rule: baseline.unchanged
  says: The baseline has a count for every probe of today's corpus.
  endpoint: none
  procedure: baseline-complete
