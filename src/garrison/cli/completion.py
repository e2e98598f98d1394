"""`garrison completion`"""

import click


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that makes Tab complete commands and flags in your shell.

    Put your shell's line in ~/.bashrc, in ~/.zshrc after `compinit`, or in ~/.config/fish/config.fish.

    \b
    Examples: eval "$(garrison completion bash)"
              eval "$(garrison completion zsh)"
              garrison completion fish | source
    """
    from click.shell_completion import shell_complete

    # The script calls `garrison` with this variable set, and click answers before it looks at any argument.
    shell_complete(context.find_root().command, {}, "garrison", "_GARRISON_COMPLETE", f"{shell}_source")
