# What any counter owes: the rules of a profile that names none. No wording, limit or image price is among them.
rules:
  - models.served
  - reply.shape
  - count.*
  - text.as-sent
  - text.any
  - text.empty
  - roles.counted
  - tools.*
  - blocks.counted
  - system.forms
  - compat.real-body
  - compat.newer-blocks
  - parity.endpoints
  - usage.*
  - errors.no-crash
  - baseline.unchanged
without_tags: [provider, images, large]
