"""A bkstealth bot. It hides until Stealth 4, creeps about, and strikes whoever it meets."""

from bkstealth.clients import Bot


async def play(bot: Bot) -> None:
    while True:
        await bot.until(lambda: bot.me.alive)
        if enemy := bot.nearest_enemy():
            bot.hold("sprint")  # replaces what is held
            if await bot.goto(enemy, within=2.5):
                await bot.strike(enemy)  # aims, waits for the charge and swings
        elif bot.hud.tier < 4:
            bot.hold("sneak")  # keeping still fills the meter twice as fast
            await bot.tick()
        else:
            # A clue is where an enemy was last seen or heard.
            spot = bot.clue.pos if bot.clue else bot.dark_spot(20)
            await bot.goto(spot, prefer_dark=True, until=bot.nearest_enemy)
