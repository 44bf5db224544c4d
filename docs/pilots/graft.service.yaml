# A starter policy for a service that its own team deploys.
# Copy it to graft.yaml at the repository's root, edit the paths, and run `graft policy check`.
version: 1

default:
  require: {humans: 1}

rules:
  - name: money, access and data
    match:
      paths: ["auth/", "billing/", "payments/", "migrations/"]
    require: {humans: 2}

  - name: build and deployment
    match:
      paths: [".github/", "CODEOWNERS", "Dockerfile*", "/deploy/"]
    require: {humans: 1}

  # These read like prose, but they steer coding agents.
  - name: agent instructions
    match:
      paths: ["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".claude/", ".cursor/"]
    require: {humans: 1}

  - name: private keys
    match:
      paths: ["*.key", "*.p12", "id_rsa", "id_ed25519", ".env"]
    block: true

  - name: prose
    match:
      only_paths: ["*.md", "*.rst", "/docs/**/*.png"]
    approve: auto

  - name: small and trivial
    match:
      risk: trivial
      size: {max_lines: 50, max_files: 5}
    approve: auto
