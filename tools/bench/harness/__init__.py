"""What every suite shares: settings, installation, timing and reports."""
