# A starter policy for a published package, whose releases cannot be taken back.
# Copy it to graft.yaml at the repository's root, edit the paths, and run `graft policy check`.
version: 1

# Whatever the card says, a change here is never trivial.
sensitive_paths: ["/src/", "/lib/", "/include/"]

default:
  require: {humans: 1}

rules:
  - name: packaging and releases
    match:
      paths:
        - ".github/"
        - "CODEOWNERS"
        - "LICENSE*"
        - "Cargo.toml"
        - "go.mod"
        - "package.json"
        - "pyproject.toml"
        - "setup.py"
    require: {humans: 1, team: maintainers}

  - name: breaking change
    match:
      labels: [breaking, breaking-change]
    require: {humans: 2}

  # These read like prose, but they steer coding agents.
  - name: agent instructions
    match:
      paths: ["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".claude/", ".cursor/"]
    require: {humans: 1}

  - name: prose
    match:
      only_paths: ["*.md", "*.rst", "/docs/**/*.png"]
    approve: auto

  - name: trivial, outside the shipped code
    match:
      risk: trivial
      size: {max_lines: 200}
    approve: auto
