"""Stands still and does nothing: a target to practise on."""

from bkstealth.clients import Bot


async def play(bot: Bot) -> None:
    while True:
        await bot.tick(1000)
