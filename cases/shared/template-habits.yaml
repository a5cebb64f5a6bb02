# What some real chat template does by design. On a model whose template is not known, such a failure is a warning.
# A habit names cases, or features of requests (the package's spec/features.py).

- says: Some templates, such as Llama 3.1's, drop text beside a tool call.
  features: [text beside a tool call]
- says: Some templates, such as gpt-oss's, print only the first call of a turn.
  features: [several calls in one turn]
