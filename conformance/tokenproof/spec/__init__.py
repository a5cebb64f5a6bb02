"""The API as data: rules, cases, and the requests that cases expand to."""
