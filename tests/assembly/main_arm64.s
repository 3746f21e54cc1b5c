not for this processor
