version: 1
known_failures:
  - case: content/property-named-like-a-keyword
    endpoint: count_tokens
    reason: 'tools.definitions: what the case adds is not counted'
  - case: content/tool-with-more-fields
    reason: 'tools.definitions: what the case adds is not counted'
  - case: content/end-of-a-long-name
    endpoint: count_tokens
    reason: 'tools.definitions: what the case adds is not counted'
  - case: counts/no-estimate-in/description
    endpoint: count_tokens
    reason: 'count.own-tokenizer: different texts get one count, as from an estimate or a cache'
  - case: counts/nothing-lingers
    endpoint: count_tokens
    reason: 'count.repeatable: what the case adds is not counted'
  - case: properties/every-tool
    endpoint: count_tokens
    reason: 'tools.definitions: what the case adds is not counted'
  - case: tools/description
    endpoint: count_tokens
    reason: 'tools.definitions: what the case adds is not counted'
  - case: tools/end-of-a-long-description
    endpoint: count_tokens
    reason: 'tools.definitions: what the case adds is not counted'
  - case: tools/name
    endpoint: count_tokens
    reason: 'tools.definitions: what the case adds is not counted'
  - case: tools/without-description
    endpoint: count_tokens
    reason: 'tools.definitions: what the case adds is not counted'
  - case: tools/schema
    endpoint: count_tokens
    reason: 'tools.definitions: what the case adds is not counted'
  - case: tools/schema-details
    endpoint: count_tokens
    reason: 'tools.definitions: what the case adds is not counted'
  - case: tools/schema-beyond-typescript
    endpoint: count_tokens
    reason: 'tools.definitions: what the case adds is not counted'
  - case: whole/long-in-tools/description
    endpoint: count_tokens
    reason: 'count.whole: what the case adds is not counted'
  - case: whole/among-many/first-tool
    endpoint: count_tokens
    reason: 'count.whole: what the case adds is not counted'
  - case: whole/among-many/last-tool
    endpoint: count_tokens
    reason: 'count.whole: what the case adds is not counted'
