# The other files try forms, keywords and names on one model. These pack many of them into one request for every model,
# whose count is compared exactly if the model's files are at hand.

- id: rounds
  rule: tools.history
  says: Rounds with ids in each maker's style, arguments of each type and text as parts are counted.
  tags: [provider, variations]
  pattern: accepted
  may_refuse: true
  let:
    arguments: {.hidden: 0, items: [1, {keys: null}, []], self: false, __proto__: {at: -12.25}, text: "a < b\n\t\"潮\" \\ /", json: '{"at":  6}', empty: ""}
    exchange:
      $times:
        count: 1
        items:
          - {role: assistant, content: [{$use: lead-part}], tool_calls: [{$use: call, id: {$use: id}, function: {name: {$use: name}, arguments: {$json: {$use: arguments}}}}]}
          - {role: tool, tool_call_id: {$use: id}, content: [{$use: lead-part}]}
    body:
      tools: [{$use: tool}]
      messages:
        - {$use: question}
        - {$use: exchange, with: {id: "functions.WebFetch:0", name: WebFetch}}
        - {$use: exchange, with: {id: toolu_01Hq7Lm2Vb9TzR4kWn8YcP1s, name: mcp__tide-server__get_Table2}}
        - {$use: exchange, with: {id: chatcmpl-tool-8f3a1c9e5b7d4f20a6c4e8b1d3f5a7c9, name: tide_table}}

- id: schema
  rule: tools.definitions
  says: A tool with many keywords, references and awkward names is counted.
  endpoint: tokenize
  tags: [provider, variations]
  pattern: accepted
  let:
    body: {$use: chat-with-parameters}
    parameters:
      $schema: "http://json-schema.org/draft-07/schema#"
      type: object
      properties:
        items: {type: array, minItems: 0, maxItems: 5, uniqueItems: true}
        keys: {type: array, items: {$ref: "#/$defs/Port"}, description: "Two\n\nlines"}
        type: {type: [string, "null"], enum: [north, "", null], default: north}
        required: {type: boolean, default: false}
        properties: {type: object, additionalProperties: {type: integer}}
        description: {type: string, minLength: 1, maxLength: 9, pattern: '^\d+$', format: date, title: Day}
        __proto__: {type: number, minimum: 0, maximum: 99.5, default: 0}
        self: {anyOf: [{$ref: "#"}, {type: "null"}]}
        any-thing: {}
      required: [type, items]
      additionalProperties: false
      $defs: {Port: {type: object, description: "潮汐 <&>", properties: {next: {$ref: "#/$defs/Port"}}}}
