version: 1
known_failures:
  - rule: errors.auth
    endpoint: tokenize
    only: wording
    reason: the 401 has the wrong error.message
  - rule: errors.auth
    endpoint: count_tokens
    only: wording
    reason: the 401 has the wrong error.message
