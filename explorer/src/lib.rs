//! Renders a finished trace as web pages.
