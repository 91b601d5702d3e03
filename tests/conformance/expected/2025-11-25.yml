server:
  # These need a request from the server, which needs a session. Their tools are left out.
  - tools-call-sampling:tools-call-sampling
  - tools-call-elicitation:tools-call-elicitation
  - elicitation-sep1034-defaults:elicitation-sep1034-general
  - elicitation-sep1330-enums:elicitation-sep1330-general
  # A warning that there is no session id.
  - server-sse-multiple-streams:server-sse-multiple-streams-session
