"""For hide-and-seek: runs for a dark corner, crouches there, and slips away when stared at."""

from bkstealth.clients import Bot


async def play(bot: Bot) -> None:
    while True:
        await bot.until(lambda: bot.me.alive)
        danger = bot.nearest_enemy() or bot.me.pos
        away_from = danger if isinstance(danger, tuple) else danger.pos
        spots = [bot.dark_spot(30) for _ in range(6)]
        bot.hold("sprint")
        await bot.goto(
            max(spots, key=lambda spot: abs(spot.x - away_from.x) + abs(spot.z - away_from.z))
        )
        bot.hold("sneak")
        await bot.tick(4)
        await bot.until(lambda: found(bot))


def found(bot: Bot) -> bool:
    enemy = bot.nearest_enemy()
    return bool(enemy and bot.is_faced_by(enemy) and bot.distance_to(enemy) < 4)
