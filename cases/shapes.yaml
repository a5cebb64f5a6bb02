# Schemas and arguments that are legal, but not what a server's author had in mind.

- id: property
  rule: tools.definitions
  says: A tool is counted though one of its properties has an unusual schema.
  models: one
  tags: [provider, variations]
  pattern: counts-though-unusual
  each:
    empty: {property: {}}
    "true": {property: true}
    "false": {property: false}
    no-type: {property: {description: Anything}}
    "null": {property: {type: "null"}}
    list-of-one-type: {property: {type: [string]}}
    list-of-types: {property: {type: [string, number, boolean, object, array, "null"]}}
    array-without-items: {property: {type: array}}
    nullable-array-without-items: {property: {type: [array, "null"]}}
    inner-array-without-items: {property: {type: array, items: {type: array}}}
    empty-items: {property: {type: array, items: {}}}
    items-true: {property: {type: array, items: true}}
    closed-tuple: {property: {type: array, prefixItems: [{type: number}], items: false}}
    items-without-type: {property: {items: {type: string}}}
    object-without-properties: {property: {type: object}}
    empty-properties: {property: {type: object, properties: {}}}
    properties-without-type: {property: {properties: {at: {type: string}}}}
    required-without-properties: {property: {type: object, required: [at]}}
    enum-without-type: {property: {enum: [north, south]}}
    enum-of-numbers: {property: {type: integer, enum: [0, 1, -2]}}
    enum-of-booleans: {property: {type: boolean, enum: [true]}}
    enum-with-null: {property: {type: [string, "null"], enum: [north, "", null]}}
    enum-of-anything: {property: {enum: [north, 1.5, false, [1], {at: 6}]}}
    const-without-type: {property: {const: null}}
    anyOf-of-one: {property: {anyOf: [{type: string}]}}
    anyOf-in-anyOf: {property: {anyOf: [{anyOf: [{type: string}, {}]}, {type: array}]}}
    default-object: {property: {type: object, default: {type: 7, properties: [], items: null}}}
    default-list: {property: {type: array, items: {type: string}, default: []}}
    empty-description: {property: {type: string, description: ""}}
    description-of-lines: {property: {type: string, description: "One.\n\n  \"Two\" \\ */ `three`\r\n"}}
    wide-bounds: {property: {type: integer, minimum: -9007199254740991, maximum: 9007199254740991}}
    fractional-bounds: {property: {type: number, minimum: -0.25, maximum: 99.5}}
    twelve-levels: {property: {$nest: {names: [a, b, c, d, e, f, g, h, i, j, k, l], level: {type: object, properties: {$keyed: {key: {$use: name}, value: {$use: inner}}}}, innermost: {type: string}}}}
  let: &beside-a-note
    parameters: {type: object, properties: {it: {$use: property}, note: {$use: described-string}}}
    body: {$use: chat-with-parameters}
    ordinary: {$use: chat-with-parameters, with: {parameters: {type: object, properties: {it: {$use: described-string}}}}}

- id: several-properties
  rule: tools.definitions
  tags: [variations]
  says: A tool with several unusual properties is counted or refused, and never dropped.
  models: one
  pattern: counts-though-unusual
  may_refuse: true
  let:
    <<: *beside-a-note
    property: {type: object, properties: {a: {type: array}, b: {}, c: {type: object}, d: {type: [array, "null"]}, e: {enum: [1, null]}}}

- id: doubtful-property
  rule: errors.no-crash
  tags: [variations]
  says: A tool whose schema is outdated, incomplete or wrong gets a count or a 4xx.
  models: one
  pattern: survives
  each:
    list-as-items: {property: {type: array, items: [{type: number}, {type: string}], additionalItems: false}}
    boolean-bound: {property: {type: number, minimum: 0, exclusiveMinimum: true}}
    required-in-the-property: {property: {type: string, required: true}}
    python-type: {property: {type: str}}
    type-for-a-schema: {property: string}
    nulls: {property: {type: object, description: null, properties: null, required: null}}
    empty-enum: {property: {type: string, enum: []}}
    dangling-reference: {property: {$ref: "#/$defs/Missing"}}
    endless-reference: {property: {$ref: "#/properties/it"}}
    remote-reference: {property: {$ref: "https://schemas.invalid/port.json"}}
    look-ahead: {property: {type: string, pattern: '^(?!-)(?<word>\p{L}+)$'}}
    huge-bound: {property: {type: integer, maximum: 18446744073709551615}}
  let: {<<: *beside-a-note, passage: A note}

- id: parameters
  rule: tools.definitions
  tags: [variations]
  says: A tool is counted though it takes no parameters, or any.
  models: one
  pattern: counts-though-unusual
  each:
    only-a-type: {parameters: {type: object}}
    none-required: {parameters: {type: object, properties: {}, required: [], additionalProperties: false}}
    any: {parameters: {type: object, additionalProperties: true}}
  let: &described-tool
    function: {name: pick, description: {$use: passage}, parameters: {$use: parameters}}
    body: {$use: chat, tools: [{type: function, function: {$use: function}}]}
    ordinary: {$use: body, with: {function: {name: pick, description: {$use: passage}, parameters: {type: object, properties: {}}}}}

- id: function
  rule: tools.definitions
  tags: [variations]
  says: A tool with a field more, or one less, is counted or refused, and never dropped.
  endpoint: tokenize
  models: one
  pattern: counts-though-unusual
  may_refuse: true
  each:
    no-parameters: {function: {name: pick, description: {$use: passage}}}
    empty-parameters: {function: {name: pick, description: {$use: passage}, parameters: {}, strict: false}}
    null-parameters: {function: {name: pick, description: {$use: passage}, parameters: null, strict: null}}
    null-description: {function: {name: pick, description: null, parameters: {type: object, properties: {it: {$use: described-string}}}, strict: null}}
    strict: {function: {name: pick, description: {$use: passage}, parameters: {$use: schema, additionalProperties: false}, strict: true}}
    keys-in-another-order: {function: {parameters: {$use: schema}, description: {$use: passage}, name: pick}}
  let: *described-tool

- id: argument
  rule: tools.history
  tags: [variations]
  says: A call's arguments count whatever their values. Here ten arguments have this one.
  models: one
  each:
    zero: {value: 0}
    fraction: {value: -12.25}
    large-number: {value: 9007199254740991}
    "true": {value: true}
    empty-object: {value: {}}
    list-of-lists: {value: [[1, 2], [], [null, false]]}
    list-of-objects: {value: [{at: 6}, {}]}
    null-inside: {value: {at: null}}
    json-as-text: {value: '{"at":  [6,7], "b" : null}'}
    number-as-text: {value: "007.50"}
    code: {value: "\n  if (a < b && c > \"d\") {\r\n\treturn 'C:\\tides\\n';\n}\n"}
    beyond-ascii: {value: "Brést 潮汐 🌊 \u2028"}
  let:
    ten: {$times: {count: 10, items: [{$keyed: {key: {$join: [field, {$use: index}]}, value: {$use: value}}}]}}
  requests:
    no-arguments: {$use: round-with-arguments, with: {arguments: {}}}
    ten-arguments: {$use: round-with-arguments, with: {arguments: {$merge: [{$use: ten}]}}}
  expect:
    - adds: {from: no-arguments, to: ten-arguments, at_least: 20}

- id: spelling-of-arguments
  rule: tools.history
  tags: [variations]
  says: A call's arguments count however their JSON is laid out.
  endpoint: tokenize
  models: one
  pattern: counts-though-unusual
  each:
    packed: {text: {$join: ['{"harbour":"', {$use: passage}, '"}']}}
    indented: {text: {$join: ["\n {\n  \"harbour\" : \"", {$use: passage}, "\"\n}\n"]}}
    escaped: {text: {$join: ['{"h\u0061rbour": "Br\u00e9st \ud83c\udf0a \/ ', {$use: passage}, '"}']}}
  let:
    body: {$use: round, messages: [{$use: question}, {$use: calling, tool_calls: [{$use: call, function: {name: tide_table, arguments: {$use: text}}}]}, {$use: result}]}
    ordinary: {$use: round-with-arguments, with: {arguments: {harbour: {$use: passage}}}}

- id: result
  rule: tools.history
  tags: [variations]
  says: A result that looks like JSON, or like a block, is text and counts whole.
  models: one
  pattern: counts-though-unusual
  each:
    object: {text: {$json: {content: Six., note: {$use: passage}}}}
    list: {text: {$json: [Six., {$use: passage}]}}
    blocks: {text: {$json: [{type: text, text: Six., note: {$use: passage}}]}}
    image: {text: {$json: {type: image, data: {$use: passage}}}}
    error: {text: {$json: {error: {$use: passage}}}}
  let:
    body: {$use: round, messages: [{$use: question}, {$use: calling}, {$use: result, content: {$use: text}}]}
    ordinary: {$use: body, with: {text: {$use: passage}}}
