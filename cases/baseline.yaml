- id: counts
  rule: baseline.unchanged
  endpoint: none
  procedure: baseline
