"""Runs in vLLM's environment, and takes the options of `vllm serve`.

vLLM's render server needs no weights, but has no count_tokens. This serves it together with that route's own handler.
"""

import asyncio

import uvicorn
from vllm import AsyncEngineArgs
from vllm.config import VllmConfig
from vllm.entrypoints.anthropic import api_router, serving
from vllm.entrypoints.common.cli_args import make_arg_parser
from vllm.entrypoints.launchers.app import build_app
from vllm.entrypoints.launchers.render.app_state import init_render_app_state
from vllm.utils.argparse_utils import FlexibleArgumentParser


class IdleEngine:
    """What the handler asks of an engine when it only counts."""

    errored = False
    input_processor = None

    def __init__(self, online_renderer):
        self.model_config = online_renderer.model_config
        self.renderer = online_renderer.renderer

    def check_admission(self, _sequences):
        """There is always room."""


def add_count_tokens(app, options):
    renderer = app.state.online_renderer
    app.state.anthropic_serving_messages = serving.AnthropicServingMessages(
        engine_client=IdleEngine(renderer),
        models=app.state.openai_serving_models,
        response_role=options.response_role,
        online_renderer=renderer,
        request_logger=None,
    )
    # Not the whole router: its /v1/messages would need a real engine.
    route = next(route for route in api_router.router.routes if route.path == "/v1/messages/count_tokens")
    app.router.routes.append(route)


async def main():
    options = make_arg_parser(FlexibleArgumentParser()).parse_args()
    config = VllmConfig(model_config=AsyncEngineArgs.from_cli_args(options).create_model_config())
    app = build_app(options, supported_tasks=("render",))
    await init_render_app_state(config, app.state, options)
    add_count_tokens(app, options)
    await uvicorn.Server(uvicorn.Config(app, host=options.host, port=options.port, access_log=False)).serve()


if __name__ == "__main__":
    asyncio.run(main())
