from support.depot_fixtures import *  # noqa: F403
