version: 1
known_failures:
  - case: compat/earlier-thinking
    reason: 'compat.real-body: a valid request is not counted (422 {"error":{"type":"invalid_request_error","message":"Failed to deserialize the JSON body into the)'
