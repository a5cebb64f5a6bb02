says: The whole API.
rules: ["*"]
endpoints: [tokenize, count_tokens]
without_tags: []
expects_the_twelve: true
