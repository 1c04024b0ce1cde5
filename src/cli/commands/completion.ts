import { Argument, type Command, Option } from "commander";
import { completeWords } from "../completion/candidates.ts";
import { COMPLETION_SCRIPTS } from "../completion/scripts.ts";
import { withExamples } from "../help.ts";
import { print } from "../output.ts";

export function define(command: Command): void {
  withExamples(command, [
    'eval "$(pi completion bash)"   # in ~/.bashrc',
    'eval "$(pi completion zsh)"    # in ~/.zshrc, after compinit',
    "pi completion fish > ~/.config/fish/completions/pi.fish",
  ])
    .addArgument(new Argument("<shell>", "your shell").choices(Object.keys(COMPLETION_SCRIPTS)))
    .addOption(new Option("--for", "list the candidates for the words after --").hideHelp())
    .allowExcessArguments()
    .action(async (shell: keyof typeof COMPLETION_SCRIPTS, options: { for?: boolean }) => {
      if (!options.for) return print(COMPLETION_SCRIPTS[shell].trimEnd());
      for (const { word, description } of await completeWords(command.args.slice(1))) print(`${word}\t${description}`);
    });
}
