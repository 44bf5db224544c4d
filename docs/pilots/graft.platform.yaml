# A starter policy for infrastructure that other teams stand on. It approves only prose.
# Copy it to graft.yaml at the repository's root, edit the paths, and run `graft policy check`.
version: 1

default:
  require: {humans: 1}

rules:
  - name: production
    match:
      paths: ["prod/", "production/", "prod*.tfvars"]
    require: {humans: 2, team: platform}

  - name: access and pipelines
    match:
      paths: ["iam/", "rbac/", ".github/", "CODEOWNERS"]
    require: {humans: 2, team: security}

  # These read like prose, but people and coding agents act on them.
  - name: runbooks and agent instructions
    match:
      paths: ["runbooks/", "AGENTS.md", "CLAUDE.md", "GEMINI.md", ".claude/", ".cursor/"]
    require: {humans: 1}

  - name: state and private keys
    match:
      paths: ["*.tfstate", "*.tfstate.backup", "*.key", "kubeconfig", ".env"]
    block: true

  - name: too large for an agent
    match:
      author: agent
      size: {min_lines: 2000}
    block: true

  - name: prose
    match:
      only_paths: ["*.md", "*.rst", "/docs/**/*.png"]
    approve: auto
