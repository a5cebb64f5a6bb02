# Every keyword of JSON Schema 2020-12, and the older ones that generators still write.
# Other providers' prompts leave keywords out by design, so most of these have the tag `provider`.

- id: string
  rule: tools.definitions
  says: A keyword in a tool's schema counts. Here ten properties have it.
  models: one
  tags: [provider, variations]
  each:
    minLength: {keyword: {minLength: 0}}
    maxLength: {keyword: {maxLength: 64}}
    pattern: {keyword: {pattern: '^\d+(\.[a-z]{2})?$'}}
    default: {keyword: {default: ""}}
  let: &ten-properties
    base: {type: string}
    ten: {$times: {count: 10, items: [{$keyed: {key: {$join: [field, {$use: index}]}, value: {$use: property}}}]}}
    parameters: {type: object, properties: {$merge: [{$use: ten}]}}
  requests: &absent-and-present
    without-the-keyword: {$use: chat-with-parameters, with: {property: {$use: base}}}
    with-the-keyword: {$use: chat-with-parameters, with: {property: {$merge: [{$use: base}, {$use: keyword}]}}}
  expect: &keyword-counts [adds: {from: without-the-keyword, to: with-the-keyword, at_least: 10}]

# Zero and false are what a server loses when it leaves out empty values.
- id: bound
  rule: tools.definitions
  says: A keyword in a tool's schema counts, also if its value is zero or false. Here ten properties have it.
  models: one
  tags: [provider, variations]
  each:
    minimum: {base: &number {type: number}, keyword: {minimum: 0}}
    maximum: {base: *number, keyword: {maximum: 0}}
    default-zero: {base: *number, keyword: {default: 0}}
    default-false: {base: {type: boolean}, keyword: {default: false}}
    minItems: {base: &array {type: array, items: {type: string}}, keyword: {minItems: 0}}
    maxItems: {base: *array, keyword: {maxItems: 5}}
    additionalProperties: {base: &object {type: object, properties: {at: {type: string}}}, keyword: {additionalProperties: false}}
    additionalProperties-true: {base: *object, keyword: {additionalProperties: true}}
  let: *ten-properties
  requests: *absent-and-present
  expect: *keyword-counts

- id: beyond-typescript
  rule: tools.definitions
  says: A keyword in a tool's schema counts. Here ten properties have it.
  models: one
  tags: [provider, variations]
  void_for: &typescript {Kimi-K2.6-W4A16-AUTOROUND-REAP: its TypeScript tool list has no place for this keyword}
  each:
    format: {keyword: {format: uri}}
    format-date-time: {keyword: {format: date-time}}
    contentEncoding: {keyword: {contentEncoding: base64}}
    contentMediaType: {keyword: {contentMediaType: text/csv}}
    deprecated: {keyword: {deprecated: true}}
    readOnly: {keyword: {readOnly: true}}
    writeOnly: {keyword: {writeOnly: false}}
    comment: {keyword: {$comment: Kept for old clients}}
    default-null: {keyword: {default: null}}
    nullable: {keyword: {nullable: true}}
    example: {keyword: {example: Brest}}
    extension: {keyword: {x-order: 1}}
    exclusiveMinimum: {base: *number, keyword: {exclusiveMinimum: 0}}
    exclusiveMaximum: {base: *number, keyword: {exclusiveMaximum: 100}}
    multipleOf: {base: *number, keyword: {multipleOf: 0.5}}
    const-zero: {base: *number, keyword: {const: 0}}
    uniqueItems: {base: *array, keyword: {uniqueItems: true}}
    minContains: {base: &containing {<<: *array, contains: {const: Brest}}, keyword: {minContains: 1}}
    maxContains: {base: *containing, keyword: {maxContains: 2}}
    required: {base: *object, keyword: {required: [at]}}
    required-empty: {base: *object, keyword: {required: []}}
    minProperties: {base: *object, keyword: {minProperties: 1}}
    maxProperties: {base: *object, keyword: {maxProperties: 3}}
    dependentRequired: {base: *object, keyword: {dependentRequired: {at: [day]}}}
    discriminator: {base: *object, keyword: {discriminator: {propertyName: at}}}
  let: *ten-properties
  requests: *absent-and-present
  expect: *keyword-counts

- id: subschema
  rule: tools.definitions
  says: A description counts under every keyword that holds a schema.
  models: one
  tags: [provider, variations]
  void_for: *typescript
  pattern: counts-though-unusual
  each:
    not: {property: {type: string, not: {$use: inner}}}
    if: {property: {type: string, if: {$use: inner}, then: {minLength: 1}}}
    then: {property: {type: string, if: {minLength: 1}, then: {$use: inner}}}
    else: {property: {type: string, if: {minLength: 1}, else: {$use: inner}}}
    contentSchema: {property: {type: string, contentMediaType: application/json, contentSchema: {$use: inner}}}
    prefixItems: {property: {type: array, prefixItems: [{type: number}, {$use: inner}]}}
    contains: {property: {type: array, contains: {$use: inner}}}
    unevaluatedItems: {property: {type: array, unevaluatedItems: {$use: inner}}}
    patternProperties: {property: {type: object, patternProperties: {"^x-": {$use: inner}}}}
    propertyNames: {property: {type: object, propertyNames: {$use: inner}}}
    dependentSchemas: {property: {type: object, dependentSchemas: {at: {properties: {day: {$use: inner}}}}}}
    dependencies: {property: {type: object, dependencies: {at: {properties: {day: {$use: inner}}}}}}
    unevaluatedProperties: {property: {type: object, unevaluatedProperties: {$use: inner}}}
    first-of-anyOf: {property: {anyOf: [{$use: inner}, {type: "null"}]}}
    last-of-anyOf: {property: {anyOf: [{type: number}, {type: "null"}, {$use: inner}]}}
    last-of-allOf: {property: {allOf: [{type: string}, {$use: inner}]}}
    anyOf-in-items: {property: {type: array, items: {anyOf: [{type: number}, {$use: inner}]}}}
    items-in-items: {property: {type: array, items: {type: array, items: {$use: inner}}}}
  let: &one-property
    inner: {$use: described-string}
    more: {}
    parameters: {$merge: [{type: object, properties: {it: {$use: property}}}, {$use: more}]}
    body: {$use: chat-with-parameters}
    ordinary: {$use: chat-with-parameters, with: {parameters: {type: object, properties: {it: {$use: inner}}}}}

- id: at-the-top
  rule: tools.definitions
  says: A keyword counts at the top of a tool's schema, as it does inside a property.
  models: one
  tags: [provider, variations]
  void_for: *typescript
  pattern: counts-though-unusual
  each:
    description: {more: {description: {$use: passage}}}
    title: {more: {title: {$use: passage}}}
    comment: {more: {$comment: {$use: passage}}}
    examples: {more: {examples: [{it: {$use: passage}}]}}
    additionalProperties: {more: {additionalProperties: {$use: inner}}}
    anyOf: {more: {anyOf: [{required: [it]}, {properties: {note: {$use: inner}}}]}}
    oneOf: {more: {oneOf: [{required: [it]}, {properties: {note: {$use: inner}}}]}}
    allOf: {more: {allOf: [{properties: {note: {$use: inner}}}]}}
    required: {more: {required: [it, {$use: passage}]}}
    id: {more: {$id: {$join: ["https://schemas.invalid/", {$use: long-path}]}}}
    vocabulary: {more: {$vocabulary: {$keyed: {key: {$join: ["https://schemas.invalid/", {$use: long-path}]}, value: false}}}}
  let: {<<: *one-property, property: {type: string}, long-path: {$repeat: {text: q7/, times: 100}}}

- id: dialect
  rule: tools.definitions
  says: The `$schema` line that generators put at the top of a schema counts. Here ten tools have it.
  models: one
  tags: [provider, variations]
  void_for: *typescript
  each:
    draft-07: {keyword: {$schema: "http://json-schema.org/draft-07/schema#"}}
    2020-12: {keyword: {$schema: "https://json-schema.org/draft/2020-12/schema"}}
  let:
    tools: {$times: {count: 10, items: [{type: function, function: {name: {$join: [pick, {$use: index}]}, description: Picks one, parameters: {$use: parameters}}}]}}
  requests:
    without-the-keyword: {$use: chat, tools: [{$use: tools, with: {parameters: {$use: schema}}}]}
    with-the-keyword: {$use: chat, tools: [{$use: tools, with: {parameters: {$merge: [{$use: keyword}, {$use: schema}]}}}]}
  expect: *keyword-counts

- id: reference
  rule: tools.definitions
  says: A schema with references is counted, and so is what they point to.
  models: one
  tags: [provider, variations]
  void_for: *typescript
  pattern: counts-though-unusual
  each:
    definitions: {property: {$ref: "#/definitions/It"}, more: {definitions: {It: {$use: inner}}}}
    unused-definition: {property: {type: string}, more: {$defs: {It: {$use: inner}}}}
    chain: {property: {$ref: "#/$defs/A"}, more: {$defs: {A: {$ref: "#/$defs/B"}, B: {$use: inner}}}}
    in-items: {property: {type: array, items: {$ref: "#/$defs/It"}}, more: &defined {$defs: {It: {$use: inner}}}}
    in-anyOf: {property: {anyOf: [{$ref: "#/$defs/It"}, {type: "null"}]}, more: *defined}
    beside-a-description: {property: {$ref: "#/$defs/It", description: {$use: passage}}, more: {$defs: {It: {type: string}}}}
    to-itself: {property: {$ref: "#/$defs/Node"}, more: {$defs: {Node: {type: object, properties: {note: {$use: inner}, next: {$ref: "#/$defs/Node"}}}}}}
    to-each-other:
      property: {$ref: "#/$defs/A"}
      more: {$defs: {A: {type: object, properties: {b: {$ref: "#/$defs/B"}}}, B: {type: object, properties: {a: {$ref: "#/$defs/A"}, note: {$use: inner}}}}}
    to-the-top: {property: {type: object, properties: {note: {$use: inner}, child: {$ref: "#"}}}}
    to-a-property: {property: {type: object, properties: {note: {$use: inner}, copy: {$ref: "#/properties/it/properties/note"}}}}
    escaped-pointer: {property: {$ref: "#/$defs/a~1b%20c"}, more: {$defs: {a/b c: {$use: inner}}}}
    anchor: {property: {$ref: "#it"}, more: {$defs: {It: {$use: inner, $anchor: it}}}}
    dynamic-anchor: {property: {$dynamicRef: "#it"}, more: {$defs: {It: {$use: inner, $dynamicAnchor: it}}}}
    at-the-top: {parameters: {type: object, $ref: "#/$defs/It", $defs: {It: {type: object, properties: {note: {$use: inner}}}}}}
  let: *one-property

- id: reference-counts-once
  rule: tools.definitions
  says: A definition counts once, however many properties point to it.
  models: one
  tags: [provider, variations]
  pattern: counts-once
  let:
    it: {$ref: "#/$defs/It"}
    parameters: {type: object, properties: {from: {$use: it}, to: {$use: it}, via: {$use: it}}, $defs: {It: {type: object, properties: {note: {$use: described-string}}}}}
    body: {$use: chat-with-parameters}
