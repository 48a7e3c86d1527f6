"""Strolls about, pauses, and never fights: a crowd for a server."""

from bkstealth.clients import Bot


async def play(bot: Bot) -> None:
    while True:
        await bot.goto(bot.random_spot(16), within=1.0)
        await bot.tick(bot.random.randint(5, 40))
