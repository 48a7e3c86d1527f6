"""A bkstealth bot. It hides until Stealth 4, creeps about, and strikes whoever it meets."""

from bkstealth.clients import Bot


async def play(bot: Bot) -> None:
    while True:
        await bot.until(lambda: bot.me.alive)
        enemy = bot.nearest_enemy()
        if enemy and is_near_enemy(bot):
            bot.hold("sprint")  # replaces what is held
            await bot.engage(enemy)  # closes in, aims, waits for the charge and swings
        elif bot.hud.tier < 4:
            bot.hold("sneak")  # keeping still fills the meter twice as fast
            await bot.tick()
        else:
            # A clue is where an enemy was last seen or heard.
            goal = enemy or (bot.clue.pos if bot.clue else bot.dark_spot(20))
            await bot.goto(goal, within=2, prefer_dark=True, until=lambda: is_near_enemy(bot))


def is_near_enemy(bot: Bot) -> bool:
    return any(bot.distance_to(enemy) < 4 for enemy in bot.enemies())
