// As sdk_side.py, for @anthropic-ai/sdk.
import { json } from "node:stream/consumers";
import Anthropic from "@anthropic-ai/sdk";

const [baseURL, apiKey] = process.argv.slice(2);
const body = await json(process.stdin);
const client = new Anthropic({ baseURL, apiKey, maxRetries: 0 });
const refusal = (client, body) => client.messages.countTokens(body).catch((error) => error.constructor.name);

const outcome = {
  plain: (await client.messages.countTokens(body)).input_tokens,
  beta: (await client.beta.messages.countTokens({ ...body, betas: ["token-counting-2024-11-01"] })).input_tokens,
  "wrong key": await refusal(new Anthropic({ baseURL, apiKey: "wrong", maxRetries: 0 }), body),
  "unknown model": await refusal(client, { ...body, model: "unknown" }),
};
console.log(JSON.stringify(outcome));
