import secrets
from argparse import Namespace

from tokenproof_reference import Catalog, LoadError, Recipe, listen, serve

from ..errors import SetupError, as_setup_error
from ..settings import load_settings
from ..text import printable
from . import options


def run(arguments: Namespace) -> int:
    settings = load_settings(options.given(arguments))
    sources = {str(model): source for model, source in settings.tokenizers.items()}
    only = list(map(str, settings.models))
    if arguments.workers < 1:
        raise SetupError("--workers must be at least 1")
    with as_setup_error(LoadError):
        models = Catalog(sources, only).ids
    with as_setup_error(OSError, OverflowError, about=f"cannot listen on {arguments.host} port {arguments.port}"):
        listener, url = listen(arguments.host, arguments.port)
    key = settings.api_key or f"tp-{secrets.token_hex(16)}"
    if not settings.api_key:
        print(f"API key: {key}")
    print(f"Models: {printable(', '.join(models))}\nListening on {url}", flush=True)
    serve(Recipe(key, sources, only), listener, arguments.workers)
    return 0
