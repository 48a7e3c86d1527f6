"""Plays the heist: lures the doorman with an arrow, keeps to the dark, and tails the watchman."""

from bkstealth.clients import Bot

BY_THE_POSTERN = (5.4, 16, 24.5)
HAY_BALE = (2.5, 17, 14.9)
WEST_YARD = (10.5, 16, 14.5)
DARK_DOORWAY = (31.4, 16, 5.5)
TOP_OF_THE_WALL = (38.5, 19, 12.5)


async def play(bot: Bot) -> None:
    while True:
        await bot.until(lambda: bot.me.alive and bot.score.get("goal"))
        await bot.race(steal(bot), bot.until(lambda: not bot.me.alive))
        await bot.until(lambda: bot.score["phase"] != "playing")
        await bot.until(lambda: bot.score["phase"] == "playing")


async def steal(bot: Bot) -> None:
    await hide(bot)
    await bot.goto(BY_THE_POSTERN, prefer_dark=True)
    await lure(bot, "doorman", HAY_BALE)
    await bot.goto(WEST_YARD)
    await hide(bot)
    await bot.goto(tuple(bot.score["goal"]["pos"]), within=1.0, prefer_dark=True)
    await bot.goto(DARK_DOORWAY)
    await bot.until(lambda: has_passed_southwards(bot, "watchman"))
    await bot.goto(TOP_OF_THE_WALL)
    await bot.goto(tuple(bot.score["goal"]["pos"]), prefer_dark=True)


async def hide(bot: Bot) -> None:
    bot.hold("sneak")
    await bot.until(lambda: bot.hud.tier == 4, timeout=400)


async def lure(bot: Bot, name: str, spot: tuple[float, float, float]) -> None:
    """Shoot at a spot, and wait until the guard has left its post for it."""
    if guard := bot.find(name):
        post = guard.pos
        await bot.shoot(spot)
        await bot.until(lambda: abs(guard.z - post.z) > 0.5, timeout=100)


def has_passed_southwards(bot: Bot, name: str) -> bool:
    guard = bot.find(name)
    return guard is not None and abs(guard.yaw) < 30 and guard.z > bot.me.z + 0.5
