from support.convert_fixtures import *  # noqa: F403
