unread: yaml-extension
