"""For hide-and-seek: runs for a dark corner, crouches there, and bolts when it is found."""

import math

from bkstealth.clients import Bot, Entity, Point


async def play(bot: Bot) -> None:
    danger = bot.me.pos
    while True:
        await bot.until(lambda: bot.me.alive)
        bot.hold("sprint")
        await bot.goto(refuge(bot, danger), within=1.0)
        bot.hold("sneak")
        if seeker := await bot.until(lambda: finder(bot)):
            danger = seeker.pos


def refuge(bot: Bot, danger: Point) -> Point:
    """A dark place that is far from the danger, and nearer to us than to it."""
    spots = [bot.dark_spot(30) for _ in range(6)]
    return max(spots, key=lambda spot: 2 * math.dist(spot, danger) - bot.distance_to(spot))


def finder(bot: Bot) -> Entity | None:
    enemy = bot.nearest_enemy()
    too_near = 4 if bot.hud.tier >= 3 else 10
    return enemy if enemy and bot.is_faced_by(enemy) and bot.distance_to(enemy) < too_near else None
