"""What is said of a rating system. Each public function words the finding whose code is its name."""
