says: What any Anthropic-compatible count_tokens owes its clients.
rules:
  - models.served
  - reply.shape
  - count.*
  - roles.counted
  - tools.*
  - blocks.counted
  - system.forms
  - compat.*
  - usage.messages
  - errors.no-crash
  - baseline.unchanged
endpoints: [count_tokens]
without_tags: [provider, images, large]
expects_the_twelve: false
# Words must still count, and only once, but not to the token. Exact counts, if asked for, stay exact.
allows_estimates: true
