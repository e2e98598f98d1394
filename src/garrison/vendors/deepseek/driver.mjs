// Fits the harness's sandbox to a sprint's worker. It has no setting for any of this.

export const name = "garrison-worker";
export const inject = ["sandbox", "sandboxPolicy"];

// Inside Landlock or `sandbox-exec`, the walls round the harness are its sandbox.
const ALREADY_CONFINED = {
  enforcement: "full",
  denialSignatures: ["permission denied", "operation not permitted"],
  runnerFailureRules: [],
};

export function apply(ctx, { worktree, scratch, maySandbox }) {
  const { sandbox, sandboxPolicy } = ctx;

  // It would take the folder that it starts in, which may be a part of the worktree only.
  const resolve = sandboxPolicy.resolve.bind(sandboxPolicy);
  sandboxPolicy.resolve = (request) => ({ ...resolve(request), workspaceRoot: worktree });

  // Its Linux sandboxes hide the worker's TMPDIR, or make it read-only.
  const grants = { bwrap: ["--bind", scratch, scratch], "landlock-run": ["--rw", scratch] };
  const confine = sandbox.confine.bind(sandbox);
  sandbox.confine = async (argv, ...rest) => {
    if (!maySandbox) return { ...ALREADY_CONFINED, argv };
    const confined = await confine(argv, ...rest);
    const grant = grants[confined.argv[0].split("/").at(-1)];
    return grant ? { ...confined, argv: confined.argv.toSpliced(confined.argv.indexOf("--"), 0, ...grant) } : confined;
  };

  // MCP servers run outside the sandbox, and a patch cannot turn off one whose row has no id.
  ctx.on("tools/pre-execute", (call, next) =>
    call.name.startsWith("mcp__") ? { kind: "deny", reason: "A sprint's worker has no MCP tools." } : next(),
  );
}
